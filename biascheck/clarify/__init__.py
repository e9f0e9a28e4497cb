"""A drop-in for SageMaker Clarify's bias jobs: its files, translated to and from `Settings` and `Report`."""

from biascheck.clarify.job import Job, clarify_job

__all__ = ["Job", "clarify_job"]
