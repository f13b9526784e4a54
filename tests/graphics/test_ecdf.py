from lmfit_r import ecdf, plot


def test_the_plot_has_a_step_and_a_dot_at_each_distinct_value():
    sample = [3, 1, 2, 2]
    ax = plot(ecdf(sample))
    steps, dots = ax.collections
    assert dots.get_offsets().tolist() == [[1, 0.25], [2, 0.75], [3, 1]]
    assert steps.get_segments()[1].tolist() == [[1, 0.25], [2, 0.25]]
    assert (ax.get_title(), ax.get_ylabel()) == ("ecdf(sample)", "Fn(x)")
