-- The live samples that were frozen since that time, and the newest in any case.
SELECT sample FROM samples WHERE NOT archive_only QUALIFY frozen_at >= $since OR sample = max(sample) OVER ();
