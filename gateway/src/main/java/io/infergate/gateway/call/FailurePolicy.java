package io.infergate.gateway.call;

/** What a call does with a fault of one row. Any other fault always fails it. */
enum FailurePolicy {
  FAIL_CALL,
  SKIP_ROW,
  REPORT_ROW
}
