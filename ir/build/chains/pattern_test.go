package chains_test

import "testing"

func TestChainJoinsPatterns(test *testing.T) {
	const people, home = "rows(binding_ops=[n({type: 'Person'}, name='a')]), ", "binding_ops=[n(name='a'), e_forward({type: 'LIVES_IN'}), n(name='c')], join_aliases=['a']"
	t := newTown(test)
	t.expect(people+"join_apply("+home+"), select(['a.name', 'c.name'])", "Ada:Paris Bob:Paris")
	t.expect(people+"join_apply("+home+", how='left'), group_by(['c.code'], [('n', 'count')], key_prefixes=['c.']), drop_cols(['c.code', 'none'])", "Paris:2 null:2")
	t.expect(people+"anti_semi_apply("+home+"), semi_apply_mark(binding_ops=[n(name='a'), e_forward(), n(name='b')], join_aliases=['a'], neq=['a', 'b'], out_col='knows'), "+
		"search_any(alias='a', term='30', out_col='found'), select(['a.name', 'knows', 'found'])", "Cy:true:true Di:false:false")
	t.expect("rows(binding_ops=[n(name='a'), e_forward(), n(name='a'), n({type: 'City'}, name='c')], alias_prefilters={c: [{kind: 'search_any', term: 'OM'}]}), select(['a.name', 'c.name'])", "Di:Rome")
	t.expect("n({id: 3}), e_reverse(min_hops=0, max_hops=1), n(name='b'), rows(), select(['b.name'])", "Bob Cy")
}

func TestWaveFrontHasASeedOnlyIfATrailArrives(test *testing.T) {
	t := newTown(test)
	const options = ", direction='undirected', edge_match={type: 'KNOWS'}, return_as_wave_front=True)"
	t.expect("hop([1], 2"+options, "Bob Cy Di / 12 23 31 34")
	t.expect("hop([1], 2, output_min_hops=2, edge_match={type: 'KNOWS'}, return_as_wave_front=True)", "Cy / 23")
	t.expect("hop([1], 3"+options, "Ada Bob Cy Di / 12 23 31 34 44")
}
