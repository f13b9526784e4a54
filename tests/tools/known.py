def known_difference(trial, check, expected, found):
    return None
