"""Timings as the Markdown tables of docs/performance.md."""

import statistics

from tabulate import tabulate


def shown(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def print_table(headers, rows):
    rows = [[name.replace("|", "\\|"), *cells] for name, *cells in rows]
    align = ["left", *["right"] * (len(headers) - 1)]
    text = tabulate(rows, headers, "pipe", disable_numparse=True, colalign=align)
    print(text, end="\n\n", flush=True)


def _fastest_peer(results):
    peers = [result for who, result in results.items() if who != "lmfit_r"]
    return min(peers, key=lambda result: result["seconds"], default=None)


def _ratio(results):
    """The fastest peer's time over ours, or None if no peer did the work."""
    peer = _fastest_peer(results)
    return peer["seconds"] / results["lmfit_r"]["seconds"] if peer else None


def _ratio_text(ratio):
    if ratio is None:
        return ""
    return f"{ratio:.1f}x" if ratio >= 0.1 else f"{ratio:.2f}x"


def _time_cells(results, contenders):
    times = [shown(1000 * results[who]["seconds"]) if who in results else "" for who in contenders]
    return [*times, _ratio_text(_ratio(results))]


def _memory_cell(results):
    """Our peak, and that of the fastest peer."""
    both = (results.get("lmfit_r"), _fastest_peer(results))
    peaks = [result["megabytes"] for result in both if result]
    return " / ".join(f"{peak:,.0f}" for peak in peaks if peak is not None)


def print_results(timed, peers):
    """A row for each name of work, with its sizes side by side. Memory is that of the last size.

    `timed` holds each workload with its results by contender.
    """
    by_size = {}
    for workload, results in timed:
        by_size.setdefault(workload.size, {})[workload.name] = results
    names = dict.fromkeys(workload.name for workload, _ in timed)
    headers, rows = ["work (ms)"], [[name] for name in names]
    for size, by_name in by_size.items():
        ran = [peer for peer in peers if any(peer in results for results in by_name.values())]
        headers += [f"{size}: lmfit_r" if size else "lmfit_r", *ran, "ratio"]
        for row in rows:
            row += _time_cells(by_name.get(row[0], {}), ["lmfit_r", *ran])
    peaks = [_memory_cell(by_name.get(name, {})) for name in names]
    if any(peaks):
        headers.append("peak MB")
        rows = [[*row, peak] for row, peak in zip(rows, peaks)]
    print_table(headers, rows)


def print_sections(timed):
    """For each section of a sweep, how many of its calls R does sooner, and the median ratio."""
    by_section = {}
    for workload, results in timed:
        if (ratio := _ratio(results)) is not None:
            by_section.setdefault(workload.section, []).append(ratio)
    rows = []
    for section, ratios in by_section.items():
        slower = sum(ratio < 1 for ratio in ratios)
        spread = [min(ratios), statistics.median(ratios), max(ratios)]
        rows.append([section, len(ratios), slower, *map(_ratio_text, spread)])
    if rows:
        print_table(["section", "calls", "slower than R", "least ratio", "median", "most"], rows)
