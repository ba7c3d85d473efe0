"""Tokens that announce themselves: their prefixes, and what follows. The prefix stays visible."""

_END = rb"(?![\w-])"
_ALPHANUMERIC = rb"[A-Za-z0-9]{%d,}+"
_URL_SAFE = rb"[\w-]{%d,}+"
# Where the prefix could start a name, a name in lower case is not a token.
_MIXED = rb"(?=[a-z_-]{0,40}+[A-Z0-9])"

TOKEN_SHAPES = {
    # Catchup's device tokens, sign-in links and invitations
    b"catchup_": _MIXED + rb"[\w-]{43}" + _END,
    b"sign-in": rb"\\{0,16}/[0-9a-f]{48}",
    b"invitations": rb"\\{0,16}/[\w-]{48}\\{0,16}/[0-9a-z]{6,8}-[0-9a-f]{32}",
    # Model providers: Anthropic, OpenAI, OpenRouter; older OpenAI, DeepSeek; Groq, xAI, Perplexity, Cerebras
    b"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- nvapi-": _URL_SAFE % 20,
    b"sk- gsk_ xai- pplx- csk-": _ALPHANUMERIC % 20,
    # Hugging Face, Replicate, LangSmith, Bedrock
    b"hf_ r8_ lsv2_pt_ lsv2_sk_": _ALPHANUMERIC % 30,
    b"ABSK": rb"QmVkcm9ja0FQSUtleS[\w+/=]++",
    # GitHub, GitLab, Atlassian
    b"ghp_ gho_ ghu_ ghs_ ghr_": _ALPHANUMERIC % 30,
    b"github_pat_": _MIXED + rb"\w{30,}+",
    b"glpat- gldt- glrt- glptt-": rb"[\w-]{20,}+(?:\.\w++){0,2}",
    b"ATATT3": rb"[\w=-]{100,}+",
    # AWS, Google, DigitalOcean, Fly.io, Tailscale, Databricks, Supabase, Netlify, Heroku
    b"AKIA ASIA": rb"[A-Z0-9]{16}(?![\w+/])",
    b"AIza": rb"[\w-]{35}" + _END,
    b"GOCSPX- ya29.": rb"[\w.-]{24,}+",
    b"dop_v1_ doo_v1_ dor_v1_": _ALPHANUMERIC % 64,
    b"fm2_": rb"[\w+/=]{100,}+",
    b"tskey-": _MIXED + _URL_SAFE % 30,
    b"dapi": rb"[0-9a-f]{32}(?!\w)",
    b"sbp_ nfp_": _ALPHANUMERIC % 36,
    b"sb_secret_ HRKU-": _MIXED + _URL_SAFE % 30,
    # npm, PyPI, RubyGems, Docker Hub
    b"npm_ rubygems_": _ALPHANUMERIC % 36,
    b"pypi-AgE": _URL_SAFE % 50,
    b"dckr_pat_ dckr_oat_": _URL_SAFE % 24,
    # Stripe, Shopify, Slack, SendGrid
    b"sk_live_ sk_test_ rk_live_ rk_test_ whsec_": _ALPHANUMERIC % 20,
    b"shpat_ shpca_ shppa_ shpss_": _ALPHANUMERIC % 32,
    b"xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": rb"\d[\w-]{20,}+",
    b"hooks.slack.com/services/": rb"T\w{6,14}/B\w{6,14}/\w{20,}+",
    b"discord.com/api/webhooks/": rb"\d{17,20}/[\w-]{60,}+",
    b"SG.": rb"[\w-]{22}\.[\w-]{43}",
    # Linear, Notion, Figma, Sentry, Grafana, Postman, Pulumi
    b"lin_api_ ntn_ sntryu_ pul-": _ALPHANUMERIC % 40,
    b"figd_ glsa_ PMAK-": _MIXED + _URL_SAFE % 40,
    b"sntrys_eyJ glc_eyJ": rb"[\w+/=]{30,}+",
    # Vault, Doppler, 1Password, age
    b"hvs. hvb. dp.pt. dp.st.": _MIXED + rb"[\w.-]{24,}+",
    b"ops_eyJ": rb"[\w+/=-]{100,}+",
    b"AGE-SECRET-KEY-1": rb"[A-Z0-9]{58}",
    # JSON Web Tokens
    b"eyJ": rb"[\w-]{10,4000}+\.[\w-]{10,}+\.[\w-]{10,}+",
    # PEM private keys in base64, as in a kubeconfig
    b"LS0tLS1CRUdJTiB": rb"(?:SU0EgUFJJVkFURS|FQyBQUklWQVRF|QUklWQVRF|PUEVOU1NIIFBSSVZBVEU)[\w+/=]++",
}
