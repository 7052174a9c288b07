project:
  roots: [bundles/pack]
rules:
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
