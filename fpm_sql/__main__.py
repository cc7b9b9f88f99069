from fpm_sql.cli import main

main()
