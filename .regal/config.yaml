project:
  roots: [bundles/pack]
rules:
  bugs:
    argument-always-wildcard:
      # Each type of target adds its own case of `gap` in its own file, and those use the argument.
      except-function-name-pattern: ^gap$
  imports:
    unresolved-reference:
      # The settings, and the index that the service derives from them, are data and not rules.
      except-paths: [data.octroi, data.octroi.*, data.octroi_index, data.octroi_index.*]
  # The tests share a few functions that decide a call under given settings.
  performance:
    with-outside-test-context:
      ignore:
        files: ["*_test.rego"]
  style:
    external-reference:
      ignore:
        files: ["*_test.rego"]
