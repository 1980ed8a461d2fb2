import pytest

from palmgate.errors import InputError
from palmgate.evaluation.dataset import load_dataset
from palmgate.tables import as_text

CLEAN = "path,hand,person,role\na/1.png,a,1,enroll\na/2.png,a,1,probe\nb/1.png,b,1,enroll\n"


@pytest.fixture
def folder(tmp_path):
    for name in (
        "a/1.png",
        "a/2.png",
        "b/1.png",
        "b/Thumbs.db",
        "b/._1.png",
        ".git/1.png",
        "x.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def read(folder, text, encoding="utf-8"):
    (folder / "index.csv").write_bytes(text.encode(encoding))
    dataset = load_dataset(folder)
    return [(e.path, e.hand, e.person, e.enrolled) for e in dataset.enrolments + dataset.probes]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("path,hand", "Path,HAND ").replace("enroll", "Enrol"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "Hands, spring 2027\n\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_an_index_as_people_save_it_reads_like_a_clean_one(folder, saved):
    assert read(folder, saved) == read(folder, CLEAN)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (CLEAN.replace("role", "use"), "no header row"),
        (CLEAN.replace("person", "hand"), "hand appears twice"),
        (CLEAN.replace("probe", "test"), "line 3: the role is 'test'"),
        (CLEAN.replace("b/1", "b/9"), "line 4: there is no file"),
        (CLEAN.replace("a/2", "a/1"), "line 3: .* listed twice"),
        (CLEAN.replace("probe", "probe,x"), "line 3: more cells"),
        (CLEAN.replace("a,1,probe", "A,1,probe"), "line 3: is the hand 'A' also 'a'"),
        (CLEAN.replace(",b,", ",a,"), "two or more"),
    ],
)
def test_a_faulty_index_names_the_cause(folder, text, told):
    with pytest.raises(InputError, match=told):
        read(folder, text)


def test_another_encoding_is_named(folder):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(folder, CLEAN, "utf-16")


def test_folders_need_no_index_and_stray_files_are_passed_over(folder):
    dataset = load_dataset(folder)
    assert [entry.label for entry in dataset.enrolments] == ["a/1.png", "b/1.png"]
    assert [entry.label for entry in dataset.probes] == ["a/2.png"]


def test_formulas_stay_text():
    cells = ["=1+1", " @SUM(A1)", "-2", "Ada", ""]
    assert [as_text(cell) for cell in cells] == ["'=1+1", "' @SUM(A1)", "'-2", "Ada", ""]
