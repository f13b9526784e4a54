from lmfit_r import inline_text


def test_quarto_is_given_markdown_so_that_it_escapes_no_sign_within_mathematics():
    text = inline_text(-17.58)
    assert text == text._repr_markdown_() == "-17.58"
