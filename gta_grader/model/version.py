"""The release, which results record and a cluster's workers must share."""

VERSION = "0.1.0"
