"""Random uses of one part of C++ each. A module's `write` fills a namespace with declarations and a function `Run`."""
