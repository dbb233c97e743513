from pathlib import Path

import lagrangian as lg

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_notes_are_checked():
    verdicts = lg.check(EXAMPLES / "printed/notes.tex")
    assert [(claim.line, bool(claim)) for claim in verdicts] == [(11, False), (15, True)]


def test_a_model_takes_the_place_of_the_energies(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text(r"$$V = x^2$$ $$\ddot x = -1$$ $$x = \oops$$")
    verdicts = lg.check(notes, lg.Model("T = dot(x)^2/2, V = x"))
    assert [claim.verdict for claim in verdicts] == ["wrong", "proved", "unread"]
    assert "oops" in verdicts[2].reason


def test_a_class_is_marked():
    marks = lg.mark(EXAMPLES / "class/problem.lag", sorted((EXAMPLES / "class/sheets").iterdir()))
    assert marks[1].answers == {"kinetic": "wrong", "momentum": "missing", "motion": "follows"}
    assert "follows" in marks[1].feedback
    assert list(marks.to_pandas()["motion"]) == ["right", "follows"]
