rules:
  unpinned-uses:
    config:
      policies:
        # Templates and examples cannot know their own commit. `init --uses` pins them to one.
        benchlock/benchlock/*: ref-pin
        "*": hash-pin
