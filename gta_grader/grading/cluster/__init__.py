"""Grading on a Dask cluster.

Workers grade whole tasks with the usual code. The store and the judge stay with the process that started the job, the
head, and workers reach both through queues on the scheduler. So there is one rate limit, and no worker has a key.
"""
