# Made-up impressions in the columns of Criteo's logs: counts with long tails, and ids of which a few are common.
BEGIN {
  srand(1)
  printf "label"
  for (i = 1; i <= 13; i++) printf ",I%d", i
  for (i = 1; i <= 26; i++) printf ",C%d", i
  print ""
  for (row = 0; row < 10000; row++) {
    line = ""
    for (i = 1; i <= 13; i++) {
      count[i] = int(exp(6 * rand())) - 2
      line = line "," (rand() < 0.2 ? "" : count[i])
    }
    for (i = 1; i <= 26; i++) {
      id[i] = int(exp((2 + i % 9) * rand()))
      line = line "," (rand() < 0.05 ? "" : sprintf("c%07x", id[i]))
    }
    odds = exp(-2.5 + 2.5 * (id[1] % 2) + 1.5 * (count[1] > 20))
    print (rand() < odds / (1 + odds)) line
  }
}
