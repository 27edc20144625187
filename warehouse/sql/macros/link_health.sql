-- Whether a URL is `dead`, `alive` or `neither`, by the reason why its page could not be read (null if it could).
-- A name that only a private network knows does not exist for us, but may for the reader.
CREATE MACRO link_health(url, page_unreadable) AS
    CASE
        WHEN NOT regexp_matches(url, '^\s*https?(:|//)', 'i') THEN 'neither'
        WHEN page_unreadable IS NULL THEN 'alive'
        WHEN page_unreadable = 'no_such_host' AND regexp_matches(
            url,
            '^[^/]*//([^/?#@]*@)?([^/?#:.]+|[^/?#:]+\.(corp|home|home\.arpa|internal|intranet|lan|local|localhost))\.?(:\d*)?([/?#]|$)',
            'i'
        ) THEN 'neither'
        WHEN is_gone(page_unreadable) THEN 'dead'
        WHEN page_unreadable IN (
            'paywall', 'login_wall', 'consent_wall', 'entry_gate', 'wrapper', 'needs_script', 'too_little_text',
            'pdf_without_text', 'unsupported_type', 'too_large', 'reader_failed'
        ) THEN 'alive'
        ELSE 'neither'
    END;
