-- Whether an erasure of one URL, or of a host and all under it, covers this URL.
CREATE MACRO is_named(url, named_url, named_host) AS
    coalesce(split_part(url, '#', 1) = split_part(named_url::VARCHAR, '#', 1), false)
    OR coalesce(
        ends_with(
            '.' || rtrim(lower(regexp_extract(url, '^[^/]*//(?:[^/?#@]*@)?(\[[^\]]*\]|[^/?#:]*)', 1)), '.'),
            '.' || named_host::VARCHAR
        ),
        false
    );
