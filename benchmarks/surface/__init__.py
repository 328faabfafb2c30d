"""Every public function and command, with its peer: what the ``surface`` suite runs."""
