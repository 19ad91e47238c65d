"""The weights of the reranker and the tag selector before fitting, which pulls towards them."""

from ...data.sentences import MSD, POS

# A feature that is not listed has the prior weight 0.
PRIOR_WEIGHTS = {
    "bias": 1.0,
    "search_log_probability": 0.3,
    "search_probability": 0.3,
    "is_network_skipped": 2.0,
    "rescorer_log_probability": 0.4,
    "is_lemma_seen": 1.0,
    "lemma_log_count": 0.1,
    "is_lemma_listed": 1.0,
    "listed_lemma_log_count": 0.1,
    "is_pair_seen": 4.0,
    "pair_log_count": 0.3,
    "pair_fraction_of_form": 1.0,
    "form_log_count": -0.3,
    "is_variant_seen": 1.0,
    "paradigm_similarity": 1.0,
    "has_non_initial_capital": -2.0,
    "casing_log_fraction": 0.5,
    "mid_sentence_casing_log_fraction": 1.0,
    "lowercase_form_casing_log_fraction": 1.0,
    "tagger_lemma_log_probability": 0.5,
    "tagger_rule_log_probability": 0.2,
    "tagger_capital_log_probability": 0.3,
    "pos_pair_agreement": 0.2,
    "pos_lemma_agreement": 0.2,
    "pos_ending_agreement": 0.1,
    "pos_rule_agreement": 0.1,
}
PRIOR_TAG_WEIGHTS = {
    POS: {"tagger": 0.6, "pair": 0.1, "lemma": 0.5, "rule": 0.3, "ending_type": 0.4},
    MSD: {
        "tagger": 0.5,
        "pair": 0.5,
        "lemma": -0.3,
        "ending": 0.1,
        "rule": 0.3,
        POS: 0.2,
        "lemma_parts": 0.3,
    },
}
