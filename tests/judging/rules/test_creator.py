import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.judging.cases import Case, Reference
from curatorium.judging.rules.creator import settle_creator

LEFT_TO_THE_MODEL = None


def ruling(references, proposal):
    return settle_creator(Case("creator", proposal, tuple(map(Reference, references.split(" ¦ ")))))


EXPECTED = {
    "correct": [
        ("Dürer, Albrecht", "Albrecht Durer"),
        ("Joseph Mallord William Turner", "J. M. W. Turner"),
        ("Claude Monet (French, 1840–1926)", "Monet"),
        ("Rembrandt van Rijn", "Rembrandt"),
        ("Vincent van Gogh", "Gogh, Vincent van"),
        ("Carle Van Loo", "Carle Vanloo"),
        ("Govaert Flinck", "Govert Flinck"),
        ("Joan Miró", "Juan Miro"),
        ("Katsushika Hokusai", "Hokusai Katsushika"),
        ("Kawanabe Kyōsai 河鍋暁斎", "河鍋暁斎"),
        ("葛飾北斎", "北斎"),
        ("Qi Baishi", "齊白石"),
        ("Wassily Kandinsky", "Василий Кандинский"),
        ("Mahmoud Mokhtar", "محمود مختار"),
        ("El Greco (Domenikos Theotokopoulos)", "Domenikos Theotokopoulos"),
        ("Pieter Bruegel the Elder", "Pieter Brueghel I"),
        ("Eugène Atget", "Jean Eugène Auguste Atget"),
        ("Attributed to Rubens", "Peter Paul Rubens"),
        ("Workshop of Rubens", "Rubens (studio of)"),
        ("Hokusai (designer); Nishimuraya Yohachi (publisher)", "Hokusai"),
        ("John Smith (1652–1743)", "J. Smith, 1652-1743"),
        ("Anonymous", "佚名"),
        ("Dogon artist", "Unknown Dogon"),
        ("The Berlin Painter", "Berlin Painter"),
        ("Edgar Degas ¦ Claude Monet", "Monet, Claude"),
    ],
    "partial": [
        ("Utagawa Hiroshige", "Utagawa"),
        ("David Smith", "Smith"),
        ("Lucas Cranach the Younger", "Lucas Cranach"),
        ("Workshop of Rubens", "Follower of Rubens"),
        ("Claude Monet", "Claude Monet or Edgar Degas"),
        ("Claude Monet", "Claude Monet (or Edgar Degas)"),
        ("Claude Monet", "Claude Monet or degas"),
    ],
    "incorrect": [
        ("Workshop of Rubens", "Rubens"),
        ("Rubens", "Circle of Rubens"),
        ("Marcantonio Raimondi after Raphael", "Raphael"),
        ("Formerly attributed to Rembrandt", "Rembrandt"),
        ("Claude Monet", "Not Claude Monet"),
        ("Goya; Duchess of Alba (sitter)", "Duchess of Alba"),
        ("Lucas Cranach the Elder", "Lucas Cranach the Younger"),
        ("John Smith (1652–1743)", "John Smith (1781–1855)"),
        ("John Sell Cotman", "John Joseph Cotman"),
        ("John Raphael Smith", "John Smith"),
        ("Paul Signac", "Paula Signac"),
        ("Martin Hutty", "Marvin Hutty"),
        ("Carl Hutty", "Carlton Hutty"),
        ("Joan Hutty", "John Hutty"),
        ("Victor Hugo", "Charles-Victor Hugo"),
        ("Al Williamson", "Jack Williamson"),
        ("Kano Motonobu", "Kano Sansetsu"),
        ("王維", "王翬"),
        ("Berlin Painter", "Achilles Painter"),
        ("Master M.C.", "Master C"),
        ("Claude Monet", "Unknown"),
        ("Unknown", "Claude Monet"),
        ("Unknown French", "Unknown Italian"),
        ("Claude Monet", "Monet, Degas, Renoir, Sisley or Pissarro"),
        ("El Greco", "Theotokopoulos or Velázquez"),
        ("Claude Monet", "?"),
    ],
    "unsure": [
        ("Pierre Drevet", "Pierre-Imbert Drevet"),
        ("Roger Morris", "R. Morris"),
        ("Roger Chapman", "R. Chapman"),
        ("John Hutty", "J. D. Hutty"),
        ("William Unger", "Wilhelm Unger"),
        ("Hans Weiner", "Hannes Weiner"),
        ("Adolf de Meyer", "Adolf Meyer"),
        ("Ferdinand Barbedienne", "Maison Barbedienne"),
    ],
    LEFT_TO_THE_MODEL: [
        ("Domenikos Theotokopoulos", "El Greco"),
        ("Katsushika Hokusai", "葛飾北斎"),
        ("John Constable", "John Martin"),
        ("Rembrandt", "Rembrandt Vermeer Hals Rubens Titian"),
    ],
}


@pytest.mark.parametrize(
    ("references", "proposal", "label"),
    [(*pair, label) for label, pairs in EXPECTED.items() for pair in pairs],
)
def test_verdicts(references, proposal, label):
    found = ruling(references, proposal)
    assert (found and found.label) == label


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Édouard Manet", "Claude Monet"),
        ("Manet", "Monet"),
        ("Manet", "Моне"),
        ("Xu Wei", "Su Wei"),
        ("Arthur Dove", "Arthur Wesley Dow"),
        ("George Baer", "George Barret"),
        ("George H. Hayes", "George Hayter"),
        ("Ammi Phillips", "Fra Filippo"),
        ("Antonio Canova", "Giovanni Antonio Canal"),
    ],
)
def test_near_names_of_different_people_are_never_correct(one, other):
    found = ruling(one, other)
    assert found is None or found.label == "incorrect"


def test_a_wrong_proposal_is_offered_the_current_attribution():
    found = ruling("Formerly attributed to Rembrandt ¦ Govert Flinck", "Rembrandt")
    assert (found.label, found.suggestion) == ("incorrect", "Govert Flinck")
    assert (
        found.reason == "The catalogue no longer holds this attribution: “Formerly attributed to Rembrandt”."
    )


def test_blank_references_are_no_reference():
    assert ruling(" ", "Monet").label == "no_reference"


GIVEN = st.lists(st.sampled_from(["John", "Jean", "J.", "Paul", "Thomas", "Heber"]), min_size=1, max_size=3)
NAMES = st.tuples(GIVEN.map(" ".join), st.sampled_from(["Smith", "Hutty", "Drevet"]))


@given(NAMES, NAMES)
def test_inverting_a_name_changes_no_verdict(reference, proposal):
    given_names, surname = proposal
    direct = ruling(" ".join(reference), f"{given_names} {surname}")
    inverted = ruling(" ".join(reference), f"{surname}, {given_names}")
    assert (direct and direct.label) == (inverted and inverted.label)
    assert ruling(f"{given_names} {surname}", f"{surname}, {given_names}").label == "correct"
