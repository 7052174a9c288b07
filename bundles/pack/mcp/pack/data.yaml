# The pack's version. A build refuses settings that this version would not enforce.
version: 2
