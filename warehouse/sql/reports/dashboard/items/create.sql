-- One row for each thing that the dashboard counts or lists. Figures and lists both come from here, so they agree.
CREATE OR REPLACE TEMP TABLE items (
    sample BIGINT,
    item_id VARCHAR,  -- unique within a list
    citation_id VARCHAR,  -- the citation whose judgement is its evidence
    members VARCHAR[],  -- all the citations that it stands for, if there may be several
    list VARCHAR,
    kind VARCHAR,  -- null in a list that is of all kinds
    day DATE,
    site VARCHAR,
    language VARCHAR,
    outcome VARCHAR,
    artefact BOOLEAN,
    found_elsewhere BOOLEAN,
    labels VARCHAR[],
    words VARCHAR,  -- shown in place of the citation's quote; never public
    details JSON  -- more evidence; never public
);
