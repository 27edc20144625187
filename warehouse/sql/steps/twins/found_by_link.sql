-- A link that only leads back to the cited page is no twin.
SELECT citation_id, arg_min({'found_at': link.url, 'fetch_id': fetch_id, 'outcome': outcome}, link.url) AS twin
FROM all_judgements
JOIN fetches AS link USING (fetch_id)
JOIN citations USING (citation_id)
WHERE link.purpose = 'twin' AND verdict = 'on_page' AND NOT list_contains(link.redirects, citations.url)
GROUP BY citation_id;
