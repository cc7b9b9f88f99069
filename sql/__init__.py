"""Every query that fpm-sql runs: one named step a file, one folder a stage."""
