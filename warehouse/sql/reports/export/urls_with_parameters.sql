-- The cited URLs that could hold a secret. Of those that differ only in their path, one is enough.
SELECT host, any_value(url) AS url
FROM citations
WHERE contains(url, '=') OR contains(url, '@')
GROUP BY host, regexp_extract(url, '^[^/]*//[^/?#]*'), regexp_extract(url, '(?s)[?&;#].*'), regexp_extract(url, '(?s)://.*@');
