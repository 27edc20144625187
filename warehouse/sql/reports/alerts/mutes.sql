FROM mutes ORDER BY since;
