"""What a worker may do, and what follows from it. Nothing here knows HTTP.

Getting in: accounts, requesters, arrivals (entry links), consent.
Who may work: eligibility decides, from requirements (a score against a HIT's demand) and shares.
Earning a qualification: qualifying, entry_tests.
Working: offers, work, drafts, outages, shifts, shift_steps.
What workers read: project_pages, guidelines, inbox, refusals, locales.
Afterwards: complaints (appeals), erasure (withdrawals), pay/.
"""
