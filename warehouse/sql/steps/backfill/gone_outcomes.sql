SELECT outcome FROM unnest($outcomes::TEXT[]) AS each_one(outcome) WHERE is_gone(outcome);
