-- The rows of `named`, with a stand-in for each host that public forms do not name.
SELECT named.* REPLACE (coalesce(stand_ins.stand_in, named.host) AS host)
FROM named LEFT JOIN stand_ins ON stand_ins.role = 'host' AND stand_ins.name = named.host;
