"""The named treebanks of the suite, with the scores that other systems published for them.

The scores are copied from UDPipe 2's model pages and Stanza 1.5.1's performance page. They are
percentages of all syntactic words of the test file, with case.
"""

from ...data.sentences import LEMMA, MSD, POS

type PublishedScores = dict[tuple[str, str], float]  # By system and layer.

UDPIPE, STANZA = "UDPipe 2", "Stanza"
PUBLISHED_NOTE = (
    "The scores of UDPipe 2 and Stanza are taken from their authors' pages, and were not measured "
    "here. UDPipe 2 has gold tokens and reads multilingual BERT; it may have been trained on "
    "several treebanks of a language together. Stanza 1.5.1 has its own tokenizer."
)
# The keys are options of the Hydra group `data`.
PUBLISHED_SCORES: dict[str, PublishedScores] = {
    "greek_ptnk": {(UDPIPE, LEMMA): 94.85, (UDPIPE, POS): 98.55, (UDPIPE, MSD): 91.80},
    "coptic": {(UDPIPE, LEMMA): 97.24, (UDPIPE, POS): 97.01, (UDPIPE, MSD): 97.67},
    "egyptian": {(UDPIPE, LEMMA): 90.38, (UDPIPE, POS): 91.74, (UDPIPE, MSD): 79.44},
    "french_alts": {(UDPIPE, LEMMA): 93.32, (UDPIPE, POS): 98.03, (UDPIPE, MSD): 97.43},
    "latin_circse": {(UDPIPE, LEMMA): 90.69, (UDPIPE, POS): 92.76, (UDPIPE, MSD): 73.30},
    "low_saxon": {(UDPIPE, LEMMA): 84.33, (UDPIPE, POS): 90.80, (UDPIPE, MSD): 72.23},
    "gothic": {(UDPIPE, LEMMA): 94.78, (UDPIPE, POS): 96.85, (STANZA, LEMMA): 96.10},
    "birchbark": {(UDPIPE, LEMMA): 65.59, (UDPIPE, POS): 89.13, (STANZA, LEMMA): 73.69},
    "udante": {(UDPIPE, LEMMA): 87.20, (UDPIPE, POS): 91.18, (STANZA, LEMMA): 86.95},
}
