-- What a Parquet file says of the result in it.
--
-- Reads: the file. Yields: comment.

SELECT decode(value) AS comment
FROM parquet_kv_metadata($paths)
WHERE key = encode('fpm_sql')
