read.csv(text = c("id,my var,2x,ok,,id", "1,NA,,T,x,007", "2,3.5,a,F,,010", "3,,NA,,N/A,1"))
d <- read.csv(text = c("smokes,ok,note", "True,T,null", "False,F,None")); d; d$smokes == "True"; sum(d$ok)
d <- read.csv(text = c("age, sex", "31, m", "45, f")); names(d); d$sex == "m"
names(read.csv(text = c(",my var", "1,2"), check.names = FALSE))
read.csv(text = c("a,b", "1, x", "2,y"), strip.white = TRUE)$b
read.csv(text = c("a,b", "1,x ", "2,y"), strip.white = TRUE)$b
read.csv(text = c("a,b", "99,.", "1,2.5"), na.strings = c("99", "."))
read.csv(text = c("a", "99.0", "99"), na.strings = "99")
read.csv2(text = c("a;b;c", "1,5;1.5;x", "2;2;NA"))$b
read.table(text = c("1 True", "2 False"))$V2
read.table(text = c("a b", "r1 1 T", "# a comment", "r2 NA F"))
read.csv(text = c("a,b,c", "1,2", "3,4,x"))
read.table(text = c("a b", "'x y' 2", "z 3"), header = TRUE)
read.table(text = "'x',2", sep = ",")
