"""The noisy engine, for `step`, `sign` and `spin` cells with a `temperature` or an `error`."""
