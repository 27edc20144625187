"""The judge that asks a model of natural-language inference whether the best passages entail the claim."""

import math
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings.support import SupportSettings
from citewatch.tasks.checks.support import lexical
from citewatch.tasks.checks.support.evidence import ClaimEvidence, Opinion

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

_MOST_TOKENS = 512
_WEIGHT_OF_MODEL = 0.3  # the rest is the lexical score, as a model easily overlooks a wrong figure or name
_SUPPORTED_FROM = 0.5
_LOG_ODDS_OF_CERTAINTY = 7
_CONTRADICTED_FROM = 0.9
_ONE_AT_A_TIME = threading.Lock()  # a tokenizer cannot be shared between threads


def check_is_ready(settings: SupportSettings) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise BadInputError("The judge `nli` needs its extra. Install it with: pip install 'citewatch[nli]'")


def model_name(settings: SupportSettings) -> str:
    """Of a folder, only the last part."""
    model = settings.model or DEFAULT_MODEL
    return Path(model).resolve().name if Path(model).is_dir() else model


def can_read(evidence: ClaimEvidence, settings: SupportSettings) -> bool:
    return evidence.language is None or evidence.language in settings.languages


def judge(evidence: ClaimEvidence, settings: SupportSettings) -> Opinion:
    premise = " ".join(sentence.text for sentence in sorted(evidence.best))
    with _ONE_AT_A_TIME:
        labels = _classifier(settings.model or DEFAULT_MODEL)(premise, evidence.claim)
    score = _WEIGHT_OF_MODEL * _spread(labels["entailment"]) + (1 - _WEIGHT_OF_MODEL) * lexical.score(evidence)
    if premise and labels.get("contradiction", 0) >= _CONTRADICTED_FROM:
        return Opinion(False, score / 2, note="The model reads the passage as contradicting the claim.")
    return Opinion(score >= _SUPPORTED_FROM, score)


def _spread(probability: float) -> float:
    """The log-odds, scaled to lie between 0 and 1. The probabilities themselves crowd at the two ends."""
    least = 1 / (1 + math.exp(_LOG_ODDS_OF_CERTAINTY))
    bounded = min(max(probability, least), 1 - least)
    return 0.5 + math.log(bounded / (1 - bounded)) / (2 * _LOG_ODDS_OF_CERTAINTY)


@cache
def _classifier(name: str) -> Callable[[str, str], dict[str, float]]:
    """Loads the model. The function gives, for a premise and a claim, the probability of each label."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise CitewatchError(f"the model {name} cannot be loaded: {str(error).splitlines()[0]}") from None
    labels = [label.lower() for _, label in sorted(model.config.id2label.items())]
    if "entailment" not in labels:
        raise CitewatchError(f"the model {name} has no label `entailment`, only: {', '.join(labels)}")

    def classify(premise: str, claim: str) -> dict[str, float]:
        tokens = tokenizer(premise, claim, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            return dict(zip(labels, model(**tokens).logits.softmax(-1)[0].tolist(), strict=True))

    return classify
