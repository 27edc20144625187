-- The rows of `named`, with a stand-in for each site that public forms do not name.
SELECT named.* REPLACE (coalesce(stand_ins.stand_in, named.site) AS site)
FROM named LEFT JOIN stand_ins ON stand_ins.role = 'site' AND stand_ins.name = named.site;
