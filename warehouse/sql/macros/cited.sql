-- A row of `citations`, as far as fetching and checking need it.
CREATE MACRO cited(c) AS {
    'sample': (c).sample,
    'citation_id': (c).citation_id,
    'quote': (c).quote,
    'kind': (c).kind,
    'document': (c).document_sha256,
    'alternatives': (c).alternatives,
    'alternative_documents': (c).alternative_documents,
    'tied_by_guess': (c).tied_by_guess
};
