# Made-up months of loans. One in twenty ends in a foreclosure, whose cost grows with the balance and the arrears.
BEGIN {
  srand(1)
  print "interest_rate,current_actual_upb,loan_age,remaining_months_to_legal_maturity," \
    "current_loan_delinquency_status,zero_balance_code,foreclosure_costs"
  for (row = 0; row < 20000; row++) {
    balance = 50000 + 300000 * rand()
    age = int(120 * rand())
    foreclosed = rand() < 0.05
    late = foreclosed ? 4 + int(20 * rand()) : int(4 * rand() ^ 8)
    costs = foreclosed ? sprintf("%.2f", 1000 + 0.01 * balance + 120 * late + 500 * rand()) : ""
    printf "%.3f,%.2f,%d,%d,%s,%s,%s\n", 4 + 3 * rand(), balance, age, 360 - age, (rand() < 0.01 ? "X" : late),
      (foreclosed ? 9 : ""), costs
  }
}
