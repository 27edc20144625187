SELECT body_sha256
FROM (SELECT unnest(string_split($hashes, ' ')) AS body_sha256) AS offered
ANTI JOIN archived ON archived.body_key = md5_number(offered.body_sha256);
