"""The forms that `check` prints its report in."""
