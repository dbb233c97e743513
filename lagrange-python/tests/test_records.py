import pickle
from pathlib import Path

import lagrangian as lg
import numpy as np
import pandas
import pytest

ARM = Path(__file__).parents[2] / "examples/robot/arm.urdf"
SPRING = lg.Model("params { m = 1, k = 3 }, inputs { u }, T = m*dot(x)^2/2, V = k*x^2/2, force x = u")


def test_sensitivities_are_those_of_the_closed_form():
    found = SPRING.simulate(2, {"x": 1}, {"k": 4}, sensitivity=["k", "dot(x)"]).sensitivity
    assert found["k"]["x"] == pytest.approx(-np.sin(4) / 2, abs=1e-8)
    assert found["x_dot"]["dot(x)"] == pytest.approx(np.cos(4), abs=1e-8)


def test_a_table_drives_inputs_also_after_pickling(tmp_path):
    (tmp_path / "ramp.csv").write_text("t;u\n0;0\n2,5;2,5")
    for table in {"t": [0, 2.5], "u": [0, 2.5]}, tmp_path / "ramp.csv":
        pushed = pickle.loads(pickle.dumps(SPRING.with_inputs(table)))
        assert pushed.simulate(2, params={"k": 1}).end["x"] == pytest.approx(2 - np.sin(2), abs=1e-8)


def test_a_fit_takes_a_data_frame_with_empty_cells():
    t = np.linspace(0, 5, 60)
    frame = pandas.DataFrame({"t": t, "x": np.where(t == t[7], np.nan, 0.5 * np.cos(2 * t))})
    fit = SPRING.fit(frame, ["k", "x"], {"x": 0.4})
    assert fit.values == pytest.approx({"k": 4, "x": 0.5}, abs=1e-6)
    assert "standard error" in str(fit) and fit.plot() is not None
    assert SPRING.fit(frame, ["k", "m", "x"], {"x": 0.4}).undetermined == ["k", "m"]
    with pytest.raises(lg.ModelError, match="one length"):
        SPRING.fit({"t": [0, 1], "x": [1]}, "k")


@pytest.mark.filterwarnings("ignore:.*limits")
def test_a_robot_is_loaded_and_imported():
    loaded, imported = lg.load(ARM), lg.import_urdf(ARM, params=True)
    assert loaded.coordinates == ("turn", "shoulder", "elbow") and "m_load" in imported.params
    with pytest.raises(lg.ModelError, match="`ceiling` is a free base"):
        lg.import_urdf(ARM, floating=True)
    assert "jacobian" not in loaded.codegen("c", only="rhs").source
