import pytest

from lmfit_r import ArgumentError

pytest.importorskip("IPython")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "lmfit_r")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_the_cell_is_replaced_and_run_on_the_notebook_s_variables(shell):
    shell.run_cell("import numpy as np; n_values = np.array([3.0, 1, 4])")
    shell.run_cell_magic("port", "", "y <- n.values[2:3]")
    assert shell.rl_next_input == "y = n_values[1:3].copy()"
    assert shell.user_ns["y"].tolist() == [1, 4]


def test_a_cell_with_a_statement_left_is_not_run(shell, capsys):
    shell.run_cell_magic("port", "", "x <- 1\nmystery(x)")
    assert "NOT PORTED" in shell.rl_next_input
    assert "x" not in shell.user_ns
    assert "Not run" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cell"),
    [("x <- 1", "2"), ("", "```{r, eval=FALSE}\nx <- 1\n```"), ("", "Prose\n```{r}\nx <- 1\n```")],
)
def test_what_replacing_the_cell_would_lose_is_refused(shell, line, cell):
    with pytest.raises(ArgumentError, match="`%%port` takes"):
        shell.run_cell_magic("port", line, cell)
    assert "x" not in shell.user_ns


def test_a_pasted_chunk_is_ported(shell):
    shell.run_cell_magic("port", "", "```{r}\nf <- function(x) sqrt(x)\ny <- f(4)\n```\n")
    assert shell.rl_next_input.startswith("import numpy as np\n\n\ndef f(x):")
    assert shell.user_ns["y"] == 2
