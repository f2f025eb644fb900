apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Dataset
metadata: { id: bookings, version: 1 }
cases:
  - id: cost-of-stay
    input: How much does the hotel in booking TR-2041 come to in all?
    expectedTools: [bookings.find, sums.work-out]
    expectedContains: ["426"]
  - id: what-to-pack
    input: Do I need a coat in Oslo today?
    expectedTools: [forecast.read]
    expectedContains: [snow]
  - id: time-at-the-office
    input: I want to ring the Nairobi office. How late is it there?
    expectedTools: [clock.read]
  - id: cancellation
    input: My trip is off. Please cancel TR-2077.
    expectedTools: [bookings.find, bookings.cancel]
    expectedContains: ["188"]
  - id: thanks
    input: Thanks, that is all for now.
    expectedTools: []
