use super::Column::{Alpha, Cd, Cf, Cl, Cm, Cp, Station, X};
use super::Measured;

#[track_caller]
fn read(text: &str) -> Measured {
    Measured::parse(String::new(), text).unwrap_or_else(|problem| panic!("{text}: {problem}"))
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    for text in [
        "x,cp\n0.5,-1.25\n1,0\n",
        "Test 12, run 3\r\n\r\n\"X/C\", \"C_p\", tap\r\n0.5, -1.25, upper\r\n,,\r\n1, 0, lower\r\n",
        "Cp (-);x/c\n-1,25;0,5\n0;1",
        "# x  cp\r  .5  -125E-2\r# a note\r 1 0\r",
        "VARIABLES = \"x\" \"cp\"\nZONE T=\"a\"\n0.5 -1.25\n1 0\n",
        "x\tcf\tcp\n0,5\t\t-1,25\n1\t3\t0\n",
        "x/c,-cp\n0.5,1.25\n1,0\n",
        "x/c [%]  −C_p\n50 1.25D0\n100 0\n",
        "x/c,cp,note\n0.5,-1.25,leaky; redone, twice\n1,0\n",
        "x/c cp note\n0,5 -1,25 leaky; redone, twice\n1 0 fine\n",
        "x,cp\n\"0,5\",\"-1,25\"\n# the x and cp of tap 2 are lost\n0.7,n/a\n1,0,\n",
        "x,cp,cp (std),cp*\n0.5,-1.25,0.1,-2\n1,0,0.1,-2\n",
        "VARIABLES = \"X\"\n\"CP\"\n\"X/C\"\nZONE T=\"a\"\n I= 2, J= 1\n 7 -1.25 0.5\n 8 0 1\n",
    ] {
        assert_eq!(read(text).rows([X, Cp]), [[0.5, -1.25], [1.0, 0.0]], "{text}");
    }
}

#[test]
fn the_polars_of_other_programs_read() {
    for text in [
        "variables=\"alpha, deg\",\"cl\",\"cd\",\"C_M\"\nzone, t=\"run 1\"\n2. .45 .0085 -.05\n",
        "Mach = 0.1  Re = 1.0 e 6\n alpha CL CD CDp CM Top Xtr Bot Xtr\n ----- -- -- --- -- ------- -------\n 2 0.45 0.0085 0.003 -0.05 0.5 0.9\n",
        "alpha (deg) cl cd (counts) cm\n2 0.45 85 -0.05\n",
        "AoA [rad];cl;cd;cm\n0,03490658503988659;0,45;0,0085;-0,05\n",
    ] {
        let [row] = read(text).rows([Alpha, Cl, Cd, Cm])[..] else { panic!("{text}") };
        assert!(row.iter().zip([2.0, 0.45, 0.0085, -0.05]).all(|(a, b)| (a - b).abs() < 1e-14), "{text}: {row:?}");
    }
}

#[test]
fn every_pair_of_columns_is_read() {
    for text in [
        "x/c,cp,x/c,cp\n0.1,-1.2,0.1,0.2\n0.5,-0.6,,\n",
        "x/c,-cp,,x/c,cp\n0.1,1.2,,0.1,0.2\n0.5,0.6,,,\n",
        "x/c,Cp_upper,Cp_lower\n0.1,-1.2,0.2\n0.5,-0.6,\n",
        "xu xl cpu cpl\n0.1 0.1 -1.2 0.2\n0.5 - -0.6 -\n",
    ] {
        assert_eq!(read(text).rows([X, Cp]), [[0.1, -1.2], [0.1, 0.2], [0.5, -0.6]], "{text}");
    }
    let table = read("station,x,cp,x,cf\n3,0.1,-1,0.2,0.004\n");
    assert_eq!([Cp, Cf].map(|of| table.rows([Station, X, of])), [[[3.0, 0.1, -1.0]], [[3.0, 0.2, 0.004]]]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (text, cause) in [
        ("0.5 1\n", "names `x`"),
        ("x,cp\n0,5,1,25\n", "line 2"),
        ("x,cp,note\n0,5,1,25,fine\n", "line 2"),
        ("x cp\n\n1 one\n", "line 3"),
        ("x,cp\n1,2\n0.5m,2*\n", "line 3"),
        ("x cp\n1 2\nx cf\n1 3\n", "other columns"),
        ("x cp\n1 2\nx -cp\n1 3\n", "other columns"),
        ("x cp\n1 2\nx mach\n1 3\n", "other columns"),
        ("Run no alpha cl cd Top Xtr\n1 2 0.4 0.01 0.5\n", "line 2"),
        ("x cp x cp\n1 2\n", "line 2"),
        ("x,cf*1000\n1,3\n", "`cf*1000` may be scaled"),
        ("alpha,CL,CD,Cl\n1,0.1,0.01,0\n", "belong together"),
        ("station,x,cp\n1,0.1,2\n,0.2,3\n", "no station"),
        ("variables=x,cp\nzone i=2, f=block\n0.1 0.2\n-1 -2\n", "POINT"),
    ] {
        let problem = Measured::parse(String::new(), text).unwrap_err();
        assert!(problem.contains(cause), "{text}: {problem}");
    }
}
