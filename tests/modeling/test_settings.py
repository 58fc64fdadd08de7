import pytest

from modeling.errors import InputError
from modeling.linker import MODEL_CLASSES
from modeling.selection import STRATEGY_FUNCTIONS
from modeling.settings import ALL_MODELS, STRATEGIES, Settings


def test_the_choices_offered_are_those_registered():
    assert set(ALL_MODELS) == set(MODEL_CLASSES)
    assert set(STRATEGIES) == set(STRATEGY_FUNCTIONS)


@pytest.mark.parametrize("name", ["model", "strategy", "completion", "language", "debias", "preset"])
def test_an_unknown_choice_is_answered_with_the_known_ones(name):
    with pytest.raises(InputError, match=f"The {name} 'klingon' is not one of .*{getattr(Settings(), name)}"):
        Settings(**{name: "klingon"})


def test_the_encoder_follows_the_language_unless_one_is_named():
    assert Settings(language="de").encoder_name != Settings().encoder_name
    assert Settings(language="de", encoder="mine").encoder_name == "mine"
