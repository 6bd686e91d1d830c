import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from physjax.errors import InputError
from physjax.laws import load_law
from physjax.tables import read_measurement, read_parameters

SPRING, RC = load_law("spring"), load_law("rc")
PLAIN = "0,1.5\n0.25,-2\n0.5,3.25\n"
MILLI = "0,150\n250,-200\n500,325\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "t,x\n" + PLAIN,
        "T,X\r" + PLAIN.replace("\n", "\r"),
        "x(t),time\n1.5,0\n-2,0.25\n3.25,0.5",
        "Run 7 of the spring\n\nmass,0.5\nt,x\n" + PLAIN + ",\n\n",
        "# made by a logger\n# t x\n  0   1.5\n 0.25  -2\n# pause\n 0.5\t3.25\n",
        "Time (ms)  x (cm)\n" + MILLI.replace(",", "  "),
        "t / ms,x / cm\n" + MILLI,
        "t [ms]\tx [cm]\n" + MILLI.replace(",", "\t"),
        "TIME (MS),X (CM)\n" + MILLI,
        "time_ms,x_cm\n" + MILLI,
        "time,x\nms,cm\n" + MILLI,
        "time,x\n(ms),(cm)\n" + MILLI,
        "Run 1,Run 1\nt (ms),x (cm)\n" + MILLI,
        "mass A\t\nt\tx\n" + PLAIN.replace(",", "\t"),
        '\ufeff"Time (s) Run #1";"x (m) Run #1";"a (m/s²)"\r\n0,000;1,5;\r\n0,250;−2;1\r\n0,500;3,25;\r\n',
        '"t", "x"\n"0", "1,5"\n"0,25", "-2"\n"0,5", "3,25"\n',
        "0,0 1,5\n0,25 -2\n0,5 3,25\n",
        'note,t,x\n"a, b",0,1.5\n5" nail,0.25,-2\n,0.5,3.25\n',
        "t,x\n0:00.00,1.5\n0:00.25,-2\n0:00.50,3.25\n",
        "t (µs);x (m)\n0;1,5\n250.000;-2\n500.000;3,25\n".encode("cp1252"),
        ("t\tx\n" + PLAIN.replace(",", "\t")).encode("utf-16"),
        "```csv\nt（s）,x\n" + PLAIN.replace("3", "３") + "```",
    ],
)
def test_each_form_reads_as_the_clean_one(saved, content):
    data = read_measurement(saved(content), SPRING)
    assert (data.columns, data.skipped_rows) == (("x",), 0)
    assert data.grid == pytest.approx([0, 0.25, 0.5]) and data.values[:, 0] == pytest.approx([1.5, -2, 3.25])


def test_skipped_rows_are_counted_by_cause(saved):
    data = read_measurement(saved("t,x\n0,oops\n1,1\n\n2,\n3,#N/A\n4,1,5\n5,2\n6,3\n7,4\n8,5\n"), SPRING)
    assert data.grid.tolist() == [1, 5, 6, 7, 8] and data.skipped_rows == 4
    assert "2 where column 2 ('x') is not a finite number (first on line 2)" in data.notes[0]
    assert "is blank (first on line 5)" in data.notes[0] and "more cells" in data.notes[0]


def test_mapping_units_and_window(saved):
    path = saved("n,when,Position,dx/dt (cm/s)\n1,0,1,100\n2,100,2,\n3,200,3,300\n4,300,4,400\n")
    data = read_measurement(path, SPRING, {"t": "2", "x": "position"}, {"t": "ms"}, (0.1, 0.2))
    assert data.grid == pytest.approx([0.1, 0.2]) and data.columns == ("x", "x'")
    np.testing.assert_allclose(data.values, [[2, np.nan], [3, 3]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows of numbers"),
        ("t,x\n", "no rows of numbers"),
        (b"PK\x03\x04\0\0\x08\0\xff\x81", "not a text file"),
        ("t,angle\n" + PLAIN, "no column is named x"),
        ("t,x,x\n0,1,2\n", "both match"),
        ("t,x (kg)\n" + PLAIN, "cannot convert"),
        ("t,x (ticks)\n" + PLAIN, "--unit"),
        ("t\tx\n0\t1,250\n1\t2,500\n", "ambiguous"),
        ("t,x\n4,1\n244,2\n160,3\n", "does not increase: it falls from 244 to 160 on line 4"),
    ],
)
def test_refusals_name_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_measurement(saved(content), SPRING)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("R (kohm),C,V0,label\n4.7,1e-6,5,first\n", {"R": [4700], "C": [1e-6], "V0": [5]}),
        ("R,V0\n4.7kohm,5\n1 Mohm,9 V\n", {"R": [4700, 1e6], "V0": [5, 9]}),
        ("V0\n1,5\n2,25\n", {"V0": [1.5, 2.25]}),
        ("v0\n3\n1\n2\n", {"V0": [3, 1, 2]}),
        ('R,V0\n"1,200.5",5\n"4,700",x\n"3,300",9\n', {"R": [1200.5, 3300], "V0": [5, 9]}),
    ],
)
def test_parameter_tables(saved, content, expected):
    values = read_parameters(saved(content), RC).values
    assert {name: column.tolist() for name, column in values.items()} == expected


@settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["", "t,x\n", "t;x\n0;1\n"]), st.text('tx019.,,;\t "#(-:\n\n', max_size=30))
def test_any_text_is_a_table_or_a_message(saved, start, text):
    try:
        data = read_measurement(saved(start + text), SPRING)
    except InputError as error:
        assert str(error)
    else:
        assert len(data.grid) == len(data.values) and np.isfinite(data.grid).all()
