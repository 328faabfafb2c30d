"""One module a subject. Each lists in ``PARTS`` its functions of a `benchmarks.data.Data`."""
