# The pack's version. A build and a push refuse any other than Octroi's own.
version: 3
