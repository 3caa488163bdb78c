version 1.1
workflow demo {
  input { Map[String, Int] sizes }
  output { Array[String] contigs = keys(sizes) }
}
