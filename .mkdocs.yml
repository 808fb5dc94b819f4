site_name: activecc
site_description: Cluster data by answering a few same-or-different questions
site_dir: build/site
use_directory_urls: false  # so that the site also opens from a folder, without a server
exclude_docs: /tools/
not_in_nav: /repository/
hooks: [docs/tools/repository_links.py]
extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the theme's fonts would come from Google
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - Changelog: changelog.md
  - Guides:
      - Sort your data:
          - guides/labelling.md
          - guides/browser.md
          - guides/terminal.md
          - guides/team.md
          - guides/sheets.md
          - guides/language-model.md
          - guides/resuming.md
      - Find duplicates:
          - duplicates.md
      - Use the result:
          - guides/accuracy.md
          - guides/groups.md
          - guides/new-rows.md
      - Work in Python:
          - guides/notebook.md
          - guides/sessions.md
          - guides/distances.md
          - guides/plug-ins.md
      - Use constraints that you have:
          - guides/cleaning.md
          - guides/clusterers.md
          - guides/measures.md
      - Do research:
          - guides/experiments.md
  - Method:
      - method.md
      - pruning.md
      - linkage.md
      - kmeans.md
      - results.md
      - performance.md
      - paper.md
  - Reference:
      - Command line:
          - reference/commands.md
          - reference/command-line.md
      - Python:
          - reference/python/sessions.md
          - reference/python/constraints.md
          - reference/python/clusterers.md
          - reference/python/measures.md
          - reference/python/oracles.md
          - reference/python/data.md
          - reference/python/experiments.md
          - reference/python/errors.md
      - Files:
          - reference/data-files.md
          - reference/features.md
          - reference/output-files.md
          - reference/constraint-files.md
          - reference/sheets.md
          - reference/journal.md
          - reference/saved-model.md
  - Development:
      - architecture.md
      - contributing.md
