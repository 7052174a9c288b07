# @playwright/mcp 0.0.86 with its default tools, read from its listing and its source.
# A grant's hosts limit the URLs that the agent asks for. A link, a form, a redirect or a script can lead anywhere else,
# so also give the browser a proxy or a firewall that allows only those hosts.
# The argument filename is refused. With it, a tool that seems only to read would overwrite any file of the workspace.
owner: platform-team
tools:
  browser_navigate:
    capability: playwright.navigate
    kind: read
    pin: sha256:4bd2f88138e75bb639e57c781bacc3465723eff08879f84976b76d21a4a66295
    schema:
      type: object
      properties:
        url: { type: string, maxLength: 2048 }
      required: [url]
    targets: [{ type: url, from: /url }]
    labels: [untrusted]
    screen_arguments: true
  browser_tabs:
    # A new tab can open a URL too.
    capability: playwright.navigate
    kind: read
    pin: sha256:01a6cadb3f41087e706487caacdf7a1fe7e52b07c66043bc0fbc6f3e72a2458c
    schema:
      type: object
      properties:
        action: { enum: [list, new, close, select] }
        index: { type: number }
        url: { type: string, maxLength: 2048 }
        isolatedContext: &text { type: string }
      required: [action]
    targets: [{ type: url, from: /url, optional: true }]
    labels: [untrusted]
    screen_arguments: true
  browser_navigate_back:
    capability: playwright.navigate
    kind: read
    pin: sha256:101ff9ce8491987712fbd41eff005159dcf1827cf44e7693d7a613d8a2465033
    labels: [untrusted]
  browser_snapshot:
    capability: playwright.read
    kind: read
    pin: sha256:d0c0868f6bb745196a77c5c3cf49377c68cecd6c43e9cf63b072044ed4e76f0b
    schema:
      type: object
      properties:
        target: *text
        depth: { type: number }
        boxes: { type: boolean }
    labels: [untrusted]
  browser_find:
    capability: playwright.read
    kind: read
    pin: sha256:9697336400dfec6df42d97daa51de6345fe97ec61cdaa6b79c5d3bfdbfd0b8b9
    schema:
      type: object
      properties:
        text: *text
        regex: *text
        maxResults: { type: number }
    labels: [untrusted]
  browser_take_screenshot:
    capability: playwright.read
    kind: read
    pin: sha256:b3d1b29c8b777b25c11385cf1cf18da0d44c6d0afa7587ecc9314aeaeed8eb3b
    schema:
      type: object
      properties:
        element: *text
        target: *text
        type: { enum: [png, jpeg, webp] }
        fullPage: { type: boolean }
        scale: { enum: [css, device] }
    labels: [untrusted]
    result: { max_bytes: 8388608 } # An image comes whole.
  browser_console_messages:
    capability: playwright.read
    kind: read
    pin: sha256:3a1a018a7071ab6803578a9c04ef113251e4a8d6377c637c9182c8d4e5f80eda
    schema:
      type: object
      properties:
        level: { enum: [error, warning, info, debug] }
        all: { type: boolean }
    labels: [untrusted]
  browser_wait_for:
    capability: playwright.read
    kind: read
    pin: sha256:1981693e0645e3de947b7e5c64b38ded123653d7fd986ac960ca0a21b3fc3865
    schema:
      type: object
      properties:
        time: { type: number }
        text: *text
        textGone: *text
    labels: [untrusted]
  browser_resize:
    capability: playwright.read
    kind: read
    pin: sha256:2277fab0c2ab0b0b9b7fbd500850b4291d736bf07f0e30508e4aa236097600e0
    schema:
      type: object
      properties:
        width: { type: number }
        height: { type: number }
      required: [width, height]
  browser_emulate_media:
    capability: playwright.read
    kind: read
    pin: sha256:ef95b9edfa12477df640e31d33dc0691b36262641be086a41c62cb3bf8a9cf15
    schema:
      type: object
      properties:
        colorScheme: { enum: [light, dark, null] }
        reducedMotion: { enum: [reduce, no-preference, null] }
        forcedColors: { enum: [active, none, null] }
        contrast: { enum: [more, no-preference, null] }
        media: { enum: [screen, print, null] }
  browser_close:
    capability: playwright.read
    kind: read
    pin: sha256:6e444ff911f919361331e5ea60dd013ac5ad195a8573e10ced311ae751fdb525
  # octroi-accept free_text: it goes only to the open page
  browser_click:
    # These act as whoever is signed in to the page.
    capability: playwright.interact
    kind: write
    pin: sha256:b2af2a07007d74a220a2b5b0ed68d3cc864106682f2403de79a9d5fbe569bc69
    schema:
      type: object
      properties:
        element: *text
        target: *text
        doubleClick: { type: boolean }
        button: { enum: [left, right, middle] }
        modifiers: { type: array, items: { enum: [Alt, Control, ControlOrMeta, Meta, Shift] } }
      required: [target]
    labels: [untrusted]
  # octroi-accept free_text: it goes only to the open page
  browser_hover:
    capability: playwright.interact
    kind: write
    pin: sha256:7ed508c65fbafadf67a804ff54bf157c623a9edbc1eae7fc5ee709ec004efd3c
    schema:
      type: object
      properties:
        element: *text
        target: *text
      required: [target]
    labels: [untrusted]
  # octroi-accept free_text: it goes only to the open page
  browser_drag:
    capability: playwright.interact
    kind: write
    pin: sha256:43839d2dcae9a4105ec7a56960cb2c18b2fb08b3545c759e5977e1374bf5ed5e
    schema:
      type: object
      properties:
        startElement: *text
        startTarget: *text
        endElement: *text
        endTarget: *text
      required: [startTarget, endTarget]
    labels: [untrusted]
  # octroi-accept free_text: it goes only to the open page
  browser_select_option:
    capability: playwright.interact
    kind: write
    pin: sha256:39519dca96a2fabfc94df910ffc418204ac13efffb0d1913b2b5b519c3c91e6d
    schema:
      type: object
      properties:
        element: *text
        target: *text
        values: { type: array, items: *text }
      required: [target, values]
    labels: [untrusted]
  # octroi-accept free_text: it goes only to the open page
  browser_press_key:
    capability: playwright.interact
    kind: write
    pin: sha256:6dd1346a210f1c54fa0a05611880d42fb30d781a60cae43cad9ac6bd6d986233
    schema:
      type: object
      properties:
        key: *text
      required: [key]
    labels: [untrusted]
  # octroi-accept free_text: it goes only to the open page
  browser_type:
    capability: playwright.interact
    kind: write
    pin: sha256:65f884c10e6adb4c1111bfed19cd07ab6264e4fa21f9ef907762d4b75ff8bcb8
    schema:
      type: object
      properties:
        element: *text
        target: *text
        text: *text
        submit: { type: boolean }
        slowly: { type: boolean }
      required: [target, text]
    labels: [untrusted]
    screen_arguments: true
  # octroi-accept free_text: it goes only to the open page
  browser_fill_form:
    capability: playwright.interact
    kind: write
    pin: sha256:ef327cbc10d69306bd38a4a2e638ead74e5946b7d8f72ddfe75f9865c9ec858b
    schema:
      type: object
      properties:
        fields:
          {
            type: array,
            items:
              {
                type: object,
                properties:
                  {
                    element: *text,
                    target: *text,
                    name: *text,
                    type: { enum: [textbox, checkbox, radio, combobox, slider] },
                    value: *text,
                  },
                required: [target, name, type, value],
              },
          }
      required: [fields]
    labels: [untrusted]
    screen_arguments: true
  # octroi-accept free_text: it goes only to the open page
  browser_handle_dialog:
    capability: playwright.interact
    kind: write
    pin: sha256:331eb3f2593afa4ce3c55d6aed7ca8caabd59f3548f86e190de03de8e9bb7182
    schema:
      type: object
      properties:
        accept: { type: boolean }
        promptText: *text
      required: [accept]
    labels: [untrusted]
    screen_arguments: true
  browser_file_upload:
    # This and the next send files from the server's disk to the page.
    capability: playwright.upload
    kind: write
    pin: sha256:9e8e74cdd1fac5724e7ea189e02ac80531fa879f8d868b0798ecd7457a2b0de2
    schema:
      type: object
      properties:
        paths: { type: array, items: *text }
    targets: &files [{ type: file, from: /paths, optional: true }]
    labels: [untrusted]
  browser_drop:
    capability: playwright.upload
    kind: write
    pin: sha256:db23ae456891feb051a199ef6b53c7cbf61caf9a44abbcac2bca2c222395c3c2
    schema:
      type: object
      properties:
        element: *text
        target: *text
        paths: { type: array, items: *text }
        data: { type: object, additionalProperties: *text }
      required: [target]
    targets: *files
    labels: [untrusted]
    screen_arguments: true
  browser_network_requests:
    # This and the next show the tokens in requests' URLs, headers and bodies.
    capability: playwright.network
    kind: read
    pin: sha256:044ac7e9c5f3610275eeb128a164799f3c00edc9edc228212fa1543a3c17b717
    schema:
      type: object
      properties:
        static: { type: boolean }
        filter: *text
        all: { type: boolean }
    labels: [untrusted]
  browser_network_request:
    capability: playwright.network
    kind: read
    pin: sha256:019d6bbde12c166c2cf99c5039d8019227a96f2c5715f848d53071e7977042c4
    schema:
      type: object
      properties:
        index: { type: integer }
        part: { enum: [request-headers, request-body, response-headers, response-body] }
      required: [index]
    labels: [untrusted]
  browser_evaluate:
    # It runs code in the page, which can send the page's data to any host.
    capability: playwright.evaluate
    kind: destructive
    pin: sha256:97848f2a604105761b56bf2005f6b8393b846e3a284db4dbe590046378dc13d0
    schema:
      type: object
      properties:
        element: *text
        target: *text
        function: *text
      required: [function]
    labels: [untrusted]
  browser_run_code_unsafe:
    # It runs code in the server's own process, with all of its access.
    capability: playwright.run_code
    kind: destructive
    pin: sha256:f1e14c831be76078a166ce9a64fb6d7fa44f1977af5019a17ce1e6e55355e469
    schema:
      type: object
      properties:
        code: *text
      required: [code]
    labels: [untrusted]
