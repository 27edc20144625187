"""What logs usually call their fields, best first. Names are compared as `values.plain_name` spells them."""

from citewatch.tasks.ingest.values import plain_name


def _names(spelled: str) -> tuple[str, ...]:
    return tuple(map(plain_name, spelled.split()))


URL = _names(
    "source_url cited_url citation_url reference_url document_url doc_url source_link source_uri "
    "url link href uri page_url article_url web_url evidence_url"
)
# These may as well hold a title or the name of a service, so they count only when they hold a URL.
PERHAPS_URL = _names("source citation reference page website")
# `text` and `content` are not here: as often as not they hold the model's own words.
QUOTE = _names(
    "quote cited_text quoted_text quote_text quotation exact_quote source_quote supporting_quote verbatim_quote "
    "citation_quote cited_quote evidence_quote quoted_passage cited_passage excerpt passage quotes"
)
SNIPPET = _names("snippet source_snippet")
CLAIM = _names("claim claim_text claims")
# With `--document-field`, a document needs no URL.
DOCUMENT_ID = _names("document_id doc_id source_id source document_name file_path path file_name chunk_id")
TIME = _names(
    "cited_at timestamp created_at ts datetime logged_at event_time start_time time created create_time created_time "
    "created_on creation_time timestamp_utc timestamp_ms created_at_ms created_utc time_utc ts_ms epoch epoch_ms "
    "unix_time answered_at generated_at occurred_at recorded_at inserted_at started_at request_time asctime "
    "date created_date day retrieved_at accessed_at"
)
REF = _names("ref response_id trace_id request_id message_id answer_id completion_id generation_id run_id")
MODEL = _names("model model_name model_id llm_model")
PROVIDER = _names("provider custom_llm_provider model_provider llm_provider provider_name")
OPENED = _names("opened page_opened was_opened")

CITATION_LISTS = frozenset(
    _names("citations sources references quotes links urls source_urls cited_urls annotations evidence footnotes")
)
ANSWERS = frozenset(
    _names(
        "answer response output completion content text reply article report markdown output_text answer_text "
        "response_text final_answer final_output result assistant assistant_message assistant_response generation"
    )
)
LOG_MESSAGES = frozenset(_names("message msg log text_payload body"))
ROW_LISTS = frozenset(_names("data rows records items results logs entries hits traces batch"))
# What went into the model is never a citation, though it is full of URLs and of earlier answers.
INPUTS = frozenset(
    _names(
        "request request_body proxy_server_request input inputs prompt prompts question query system instructions "
        "history chat_history documents retrieved retrieved_documents search_results web_search_results tools "
        "tool_calls tool_results tool_output tool_outputs user headers error reasoning thinking"
    )
)
# Beside one of these, a bare URL is that of an API or of the product.
NOT_A_LINK = frozenset(_names("method http_method headers request_headers citations"))
