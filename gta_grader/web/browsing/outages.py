"""Tells a site that is down from a page that fails."""

import asyncio
from collections.abc import Sequence

from gta_grader.model import CannotGrade
from gta_grader.suites.webarena.sites import Site
from gta_grader.web.browsing.addresses import endpoint
from gta_grader.web.browsing.terms import Sites
from gta_grader.web.capture_http import request


async def require_sites(sites: Sites, failed: Sequence[str]) -> None:
    """One URL's failure may be the agent's doing. It is ours if the site's own address fails too."""
    suspects = {endpoint(url) for url in failed}
    for address in sites.addresses:
        if endpoint(address) in suspects:
            site = Site(name=f"The site {address}", url=address)
            status, _ = await asyncio.to_thread(request, site)
            if status >= 500:
                raise CannotGrade(f"{site.name} is down: it answers with the status {status}")
