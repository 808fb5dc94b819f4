"""A MkDocs hook that lets a page link to a file outside docs/, as it can in the repository.

The site gets a copy of each such file under repository/. A script becomes a page that shows it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

LINK = re.compile(r"(?<=\]\()\.\./[^)#]+")


def on_files(files, config):
    root = Path(config.docs_dir).parent
    for page in list(files.documentation_pages()):
        for link in LINK.findall(page.content_string):
            name = _outside(page, link)
            if name and (root / name).is_file() and _copy_of(name) not in files.src_uris:
                text = (root / name).read_text("utf-8")
                content = f"# {name}\n\n```python\n{text}```\n" if name.endswith(".py") else text
                files.append(File.generated(config, _copy_of(name), content=content))
    return files


def on_page_markdown(markdown, page, **_):
    def redirect(link):
        name = _outside(page.file, link[0])
        folder = posixpath.dirname(page.file.src_uri)
        return posixpath.relpath(_copy_of(name), folder or ".") if name else link[0]

    return LINK.sub(redirect, markdown)


def _outside(page, link):
    """The path from the repository's root of a link that leaves docs/, else None."""
    path = posixpath.normpath(posixpath.join("docs", posixpath.dirname(page.src_uri), link))
    return None if path.startswith("docs/") else path


def _copy_of(name):
    return f"repository/{name}" + (".md" if name.endswith(".py") else "")
