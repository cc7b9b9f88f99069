-- What this session allows.
--
-- Reads: its settings. Yields one row: has_snapshot, why_no_scratch, own_memory, enough_memory.

SELECT
  current_setting('transaction_isolation') IN ('repeatable read', 'serializable') AS has_snapshot,
  CASE
    WHEN pg_is_in_recovery() THEN 'the server is a read-only replica'
    WHEN current_setting('transaction_read_only') = 'on' THEN 'the transaction is read-only'
    WHEN NOT has_database_privilege(current_database(), 'TEMP')
    THEN 'the role lacks the TEMP privilege on the database'
  END AS why_no_scratch,
  current_setting('work_mem') AS own_memory,
  CASE
    WHEN pg_size_bytes(current_setting('work_mem')) < pg_size_bytes($least) THEN $least
    ELSE current_setting('work_mem')
  END AS enough_memory
